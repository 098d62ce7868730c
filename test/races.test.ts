import { describeRaces } from "./support/races.ts"

describeRaces({ claim: 2, mixed: 2, bare: 1, write: 1 })
