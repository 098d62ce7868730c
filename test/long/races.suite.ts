import { describeRaces } from "../support/races.ts"

describeRaces({ claim: 100, mixed: 100, bare: 10, write: 50, checklist: 20 })
