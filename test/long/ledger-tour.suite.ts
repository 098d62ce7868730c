import { describeLedgerTour } from "../support/ledger-tour.ts"

describeLedgerTour()
