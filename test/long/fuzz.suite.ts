import { describeFuzz } from "../support/fuzz.ts"

const { FUZZ_SEED = 1, FUZZ_RUNS = 1500 } = process.env

describeFuzz({ seed: Number(FUZZ_SEED), texts: Number(FUZZ_RUNS), commands: Math.ceil(FUZZ_RUNS / 10), stretch: 1000 })
