// Writes a JSON ledger with the YAML patcher, and holds the result to JSON's stricter syntax.
import * as Either from "effect/Either"
import { type Patcher, unverified } from "../patcher.ts"
import { ledgerPatcher } from "../yaml/patch/patch.ts"
import { parsePlaced } from "./places.ts"

const requireJson = (files: ReadonlyArray<{ readonly text: string }>) =>
  Either.all(files.map(({ text }) => parsePlaced(text)))

export const jsonPatcher: Patcher = (ledger, edit) =>
  Either.gen(function* () {
    yield* requireJson(ledger.files)
    const patched = yield* ledgerPatcher("json")(ledger, edit)
    yield* Either.mapLeft(requireJson(patched.files), () => unverified("the file would no longer be JSON"))
    return patched
  })
