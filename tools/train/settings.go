package main

import "github.com/airlock/airlock/internal/text/learned"

// levels are chosen from the report of -holdout. Changing them needs no training: see -keep.
var levels = learned.Levels{Glance: -1.5, Near: -1.5, Hinted: 0.5, Medium: 1.5, High: 8, Slope: 1.2}

// What an epoch is made of. Draws are for each source, times the square root of its size.
const (
	attackDraws = 9
	randomDraws = 2.5
	// hardDraws go to the honest passages that the draft suspects, at up to hardOdds times its suspicion.
	hardDraws, hardOdds = 10, 16
	// homeShare is how often an example goes into a carrier of its own kind.
	homeShare = 0.45
	// sampleShare is how often a request is also shown as an honest sample prompt.
	sampleShare = 0.4
	// otherSentenceShare is how often a sentence of an attack counts as one, if it is not the most suspect.
	otherSentenceShare = 0.4
	// foreignCaution lowers the scores of text that is not English. Its words have no vectors, so the model knows it less well.
	foreignCaution = 0.8
)

// How the network learns.
const (
	usualEpochs                               = 16
	batchSize                                 = 96
	learningRate, weightDecay                 = 0.002, 0.03
	passageWordRate, contextWordRate          = 0.025, 0.008
	wordDropout, vectorDropout, pooledDropout = 0.06, 0.25, 0.25
	vectorLength                              = 4
	// glanceWeight and aimWeight are the shares in the loss of the second stage's verdict and of the aim.
	glanceWeight, aimWeight = 0.3, 0.2
)

// How the gate learns. It decides the speed of the whole screen: see go run ./tools/bench screen.
const (
	gateEpochs, gateRate = 4, 0.3
	// gateStart is the weight of what was never seen.
	gateStart                    = -0.15
	gateAttackWeight             = 2
	gateHonestDraws              = 12
	gateForeignShare             = 0.15
	gateWordSwaps, gatePairSwaps = 0.1, 0.3
	// gateLenience opens the gate at lower odds than it was trained to.
	gateLenience = 1.45
)
