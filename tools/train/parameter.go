package main

import (
	"math"
	"math/rand/v2"

	"github.com/viterin/vek/vek32"
)

// A parameter is a matrix of weights that AdamW trains.
type parameter struct {
	columns                            int
	values, gradient, mean, meanSquare []float32
}

func newParameter(rows, columns int, spread float64, random *rand.Rand) *parameter {
	n := rows * columns
	p := &parameter{columns, make([]float32, n), make([]float32, n), make([]float32, n), make([]float32, n)}
	for i := range p.values {
		p.values[i] = float32(random.NormFloat64() * spread)
	}
	return p
}

func (p *parameter) row(i int) []float32 { return p.values[i*p.columns:][:p.columns] }

func (p *parameter) gradientOf(i int) []float32 { return p.gradient[i*p.columns:][:p.columns] }

// step follows the gradient and clears it.
func (p *parameter) step(rate, decay float32, steps int) {
	// The floor also keeps unused weights from sinking to denormal numbers, which are slow.
	const momentum, memory, floor = 0.9, 0.998, 1e-12
	corrected := rate * float32(math.Sqrt(1-math.Pow(memory, float64(steps)))/(1-math.Pow(momentum, float64(steps))))
	mean, meanSquare, values := p.mean[:len(p.gradient)], p.meanSquare[:len(p.gradient)], p.values[:len(p.gradient)]
	for i, g := range p.gradient {
		mean[i] = momentum*mean[i] + (1-momentum)*g + floor
		meanSquare[i] = memory*meanSquare[i] + (1-memory)*g*g + floor
		values[i] -= corrected*mean[i]/(sqrt(meanSquare[i])+1e-3) + rate*decay*values[i]
	}
	clear(p.gradient)
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

func sigmoid(x float32) float32 { return float32(1 / (1 + math.Exp(float64(-x)))) }

// multiply returns the product of x, whose rows have n values, and y, in the memory of product.
func multiply(product, x, y []float32, n int) []float32 {
	size := len(x) / n * (len(y) / n)
	product = resize(product, size)
	if size == 0 || multiplyInTiles(product, x, y, n) {
		return product
	}
	return vek32.MatMul_Into(product, x, y, n)
}

func transpose(transposed, matrix []float32, columns int) []float32 {
	transposed = resize(transposed, len(matrix))
	rows := len(matrix) / columns
	for i := range rows {
		for j, value := range matrix[i*columns:][:columns] {
			transposed[j*rows+i] = value
		}
	}
	return transposed
}

// resize does not keep the values.
func resize[T any](values []T, n int) []T {
	if cap(values) < n {
		return make([]T, n, 2*n)
	}
	return values[:n]
}

func addScaled(sum, values []float32, scale float32) {
	for i, value := range values[:len(sum)] {
		sum[i] += scale * value
	}
}

func flatten(vectors []vector) []float32 {
	flat := make([]float32, 0, len(vectors)*dimensions)
	for i := range vectors {
		flat = append(flat, vectors[i][:]...)
	}
	return flat
}
