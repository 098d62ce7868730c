// The secret boundary for a project's files, which knows of the reviews that the project keeps.
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { Files } from "./Files.ts"
import { sha256 } from "./domain/hash.ts"
import { assessSecrets, ContentReview, receiptPath, reviewLimits, stillApproves } from "./domain/secrets/review.ts"
import { type Finding, findSecrets, secretFault } from "./domain/secrets/screen.ts"
import { shellWord } from "./domain/text/wording.ts"

/** The findings in a file that no review has approved. */
export const unapprovedIn = Effect.fnUntraced(function* (path: string, bytes: Uint8Array, text: string) {
  const findings = findSecrets(text)
  if (findings.length === 0) return findings
  const hash = sha256(bytes)
  const review = yield* (yield* Files)
    .readText(receiptPath(path, hash), reviewLimits.bytes)
    .pipe(Effect.flatMap(Schema.decode(Schema.parseJson(ContentReview))), Effect.option)
  return Option.exists(review, (it) => stillApproves(it, assessSecrets(path, hash, findings))) ? [] : findings
})

export const faultInFile = (path: string, finding: Finding) => ({
  ...secretFault(finding, `awr intake review --source ${shellWord(path)} --write-draft FILE`),
  file: path
})
