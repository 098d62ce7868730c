import { describeLedgerTour } from "./support/ledger-tour.ts"

// `npm run test:long` tours every format.
describeLedgerTour(["checklist"])
