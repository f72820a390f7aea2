// Command worker runs topologies: see `worker --help`.
package main

import "github.com/stormproof/stormproof/runtime/cli"

func main() { cli.Main() }
