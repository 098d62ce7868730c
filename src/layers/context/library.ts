// The documents of one compilation: each is read and parsed once, and the parser loads only when one is.
import * as Effect from "effect/Effect"
import { labelDefinedBy, labelKey } from "../../services/domain/context/labels.ts"
import { MiB } from "../../services/domain/limits.ts"
import { type CitedDocument, readDocument } from "./documents.ts"

const most = { files: 100, parsedCharacters: MiB }

const parser = Effect.promise(() => import("./passages.ts"))

export const openLibrary = Effect.gen(function* () {
  const left = { ...most }
  const read = yield* Effect.cachedFunction((path: string) =>
    left.files-- > 0 ? readDocument(path) : Effect.succeed(undefined)
  )
  const parse = yield* Effect.cachedFunction(({ lines }: CitedDocument) => {
    const size = lines.reduce((total, line) => total + line.length + 1, 0)
    if (size > left.parsedCharacters) return Effect.succeed(undefined)
    left.parsedCharacters -= size
    // remark overflows the stack on absurd nesting.
    return Effect.flatMap(parser, ({ passagesOf }) =>
      Effect.orElseSucceed(
        Effect.try(() => passagesOf(lines)),
        () => undefined
      )
    )
  })
  /** Without parsing, so it includes what only looks like a definition. */
  const labelsIn = yield* Effect.cachedFunction(({ lines }: CitedDocument) =>
    Effect.sync(() => new Set(lines.flatMap((line) => labelDefinedBy(line) ?? []).map(labelKey)))
  )
  return { read, parse, labelsIn }
})

export type Library = Effect.Effect.Success<typeof openLibrary>
