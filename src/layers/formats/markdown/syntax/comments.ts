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

const assignment = /(?:awr:)?(\w+)\s*=\s*("(?:[^"\\]|\\.)*"|\[(?:"(?:[^"\\]|\\.)*"|[^"\]])*\]|\S*)/g

/** Adds what the comments state to the entry's fields, and returns warnings. */
export const applyComments = ({
  comments,
  fields,
  line
}: ListEntry): Either.Either<ReadonlyArray<Diagnostic>, Diagnostic> => {
  const warnings: Array<Diagnostic> = []
  const bodies = comments.flatMap((comment) =>
    Array.from(comment.matchAll(/<!--\s*(awr:.*?)-->/gs), ([, body = ""]) => body)
  )
  for (const [, written = "", json = ""] of bodies.flatMap((body) => [...body.matchAll(assignment)])) {
    const field = fieldAliases.get(written) ?? written
    if (!isField(field)) {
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
    if (fields[field] !== undefined && fields[field] !== value) {
      const message = `This item states ${field} twice: "${fields[field]}" and "${value}".`
      return Either.left({ rule: "field_conflict", message, repair: "Keep one of them.", line })
    }
    fields[field] = value
  }
  return Either.right(warnings)
}
