// A journal is shared, and the reports that its evidence names may not be.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Evidence } from "../../../services/domain/records.ts"
import { Files } from "../../../services/Files.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"

export const localPath = (locator: string) => locator.replace(/^(project|file):\/\//, "")

export const ReportPlace = Schema.Literal("checkout", "journal", "elsewhere")

export const placeOfReport = Effect.fnUntraced(function* ({ locator, report }: Evidence) {
  const { authorizedRoots } = yield* (yield* SourceIndex).project
  const isHere = yield* Effect.isSuccess((yield* Files).confine(localPath(locator), authorizedRoots))
  const place: typeof ReportPlace.Type = isHere ? "checkout" : report === null ? "elsewhere" : "journal"
  return place
})

export const reportPlaceNotes = {
  checkout: null,
  journal: "its report is not in this clone; the journal has a copy",
  elsewhere: "its report is not in this clone, so it cannot be checked here"
}
