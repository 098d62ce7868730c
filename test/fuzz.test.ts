import { describeFuzz } from "./support/fuzz.ts"

describeFuzz({ seed: 1, texts: 20, commands: 3, stretch: 200 })
