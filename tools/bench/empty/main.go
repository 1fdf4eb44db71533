// Empty does nothing. It is the least that any Go process costs.
package main

func main() {}
