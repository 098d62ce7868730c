// The json-ledger-v1 adapter. JSON is YAML too, so every layout that a YAML ledger may have is read.
import * as Either from "effect/Either"
import type { Adapter } from "../adapter.ts"
import { readYamlLedger } from "../yaml/ledger.ts"
import { parsePlaced } from "./places.ts"

// YAML would let a trailing comma pass, which the list's own tool does not.
export const readJsonLedger: Adapter = (source) =>
  Either.flatMap(parsePlaced(source.text), () => readYamlLedger(source))
