import { describeRaces } from "./support/races.ts"

describeRaces({ claim: 1 })
