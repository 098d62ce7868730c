// Fields that an entry states in `<!-- awr:field=JSON -->` comments.
import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import type { Diagnostic } from "../../../../services/domain/sources/facts.ts"
import { MappableField } from "../../../../services/domain/sources/manifest.ts"
import type { ListEntry } from "../items/entry.ts"

const CommentValue = Schema.parseJson(
  Schema.Union(
    Schema.String,
    Schema.Number,
    Schema.Boolean,
    Schema.Null,
    Schema.Array(Schema.Union(Schema.String, Schema.Number))
  )
)
const decodeValue = Schema.decodeUnknownEither(CommentValue)
const isField = Schema.is(MappableField)
const fieldAliases = new Map([
  ["goals", "goal"],
  ["dependencies", "depends_on"],
  ["external_key", "id"]
])

export const commentField = (written: string) => fieldAliases.get(written) ?? written

export const assignment = /(?:awr:)?(\w+)\s*=\s*("(?:[^"\\]|\\.)*"|\[(?:"(?:[^"\\]|\\.)*"|[^"\]])*\]|\S*)/g

/** Adds what the comments state to the entry's fields, and returns warnings. */
export const applyComments = (entry: ListEntry): Either.Either<ReadonlyArray<Diagnostic>, Diagnostic> => {
  const { comments, fields, line } = entry
  const warnings: Array<Diagnostic> = []
  const bodies = comments.flatMap((comment) =>
    Array.from(comment.matchAll(/<!--\s*(awr:.*?)-->/gs), ([, body = ""]) => body)
  )
  for (const [, written = "", json = ""] of bodies.flatMap((body) => [...body.matchAll(assignment)])) {
    const field = commentField(written)
    if (!isField(field) && field !== "parent") {
      const repair = `Use one of ${MappableField.literals.join(", ")}.`
      warnings.push({ rule: "comment_field_unknown", message: `awr:${written} is not a field of work.`, repair, line })
      continue
    }
    const decoded = decodeValue(json)
    if (Either.isLeft(decoded)) {
      const message = `The value of awr:${written} is not a JSON string, number, boolean or list.`
      return Either.left({
        rule: "comment_value_invalid",
        message,
        repair: `Write <!-- awr:${written}="value" -->.`,
        line
      })
    }
    if (decoded.right === null) continue
    // A number keeps its spelling: 1.10 is not 1.1.
    const value = typeof decoded.right === "string" ? decoded.right.trim() : json
    if (value === "") continue
    entry.commented = { ...entry.commented, [field]: value }
    if (field === "parent") continue
    if (field === "summary" && fields.summary !== undefined && fields.summary !== value) {
      fields.summary = `${value}\n${fields.summary}`
      continue
    }
    // An item without a mark is open only for want of another word.
    const isUnmarked = field === "status" && entry.box === null && /^(?:todo|\[ \])$/.test(fields.status ?? "")
    if (fields[field] !== undefined && fields[field] !== value && !isUnmarked) {
      const message = `This item states ${field} twice: "${fields[field]}" and "${value}".`
      return Either.left({ rule: "field_conflict", message, repair: "Keep one of them.", line })
    }
    fields[field] = value
  }
  return Either.right(warnings)
}
