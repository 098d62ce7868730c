// What a call answers. Hosts show the model either the structured form or the text, so the two are the same.
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js"
import * as Predicate from "effect/Predicate"
import { explain, type Failure, Io } from "../../services/domain/errors.ts"

/** A failure keeps whatever the operation did produce, such as a context with gaps. */
export const resultOf = (output: object, failure?: Failure): CallToolResult => {
  const text = JSON.stringify(failure ? { ...output, ok: false, ...failure } : output)
  return { content: [{ type: "text", text }], structuredContent: JSON.parse(text), isError: failure !== undefined }
}

/** What a call comes to that was cancelled before its turn. One that has begun is finished. */
export const cancelledResult = () =>
  resultOf(
    {},
    explain(
      new Io({
        message: "The call was cancelled before it began.",
        hint: "Repeat it if you still want it.",
        details: { write_outcome: "not_recorded" }
      })
    )
  )

const at = (value: unknown, key: string) => (Predicate.hasProperty(value, key) ? value[key] : undefined)

/** The rendered text in place of the whole output, with the little that a script would branch on. */
export const compact = (output: object, text: string) => ({
  ok: at(output, "ok") ?? true,
  work: at(at(output, "work"), "external_key"),
  resumed: at(output, "resumed"),
  completion: at(output, "completion"),
  text: text.trimEnd()
})
