import { describeRaces } from "./support/races.ts"

describeRaces({ claim: 3, bare: 1, write: 1 })
