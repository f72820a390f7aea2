//go:build synctests

package kafkatest

const tagged = true
