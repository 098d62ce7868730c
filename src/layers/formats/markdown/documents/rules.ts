// Each heading as a rule.
import * as Either from "effect/Either"
import {
  type Diagnostic,
  noFacts,
  type RuleFact,
  ScopeType,
  Severity
} from "../../../../services/domain/sources/facts.ts"
import type { SourceOptions } from "../../../../services/domain/sources/manifest.ts"
import type { Adapter } from "../../adapter.ts"
import { refusingDeepNesting } from "../syntax/pieces.ts"
import { attributeFault, readSections, type Section, unknownAttributes } from "./sections.ts"

const choice = <Word extends string>(
  { attributes, line }: Section,
  name: string,
  words: ReadonlyArray<Word>
): Either.Either<Word | undefined, Diagnostic> => {
  const written = attributes.get(name)
  const word = words.find((known) => known === written?.toLowerCase())
  if (written === undefined || word !== undefined) return Either.right(word)
  const repair = `Write one of ${words.map((known) => `${name}=${known}`).join(", ")}.`
  return Either.left(attributeFault(`"${written}" is not a ${name}.`, repair, line))
}

const ruleOf = (section: Section, defaults: SourceOptions): Either.Either<RuleFact, Diagnostic> =>
  Either.gen(function* () {
    const severity = (yield* choice(section, "severity", Severity.literals)) ?? defaults.severity
    const scope = (yield* choice(section, "scope", ScopeType.literals)) ?? defaults.scope
    // The default value belongs to the default scope: a project's key is no path or tag.
    const inherited = (defaults.scope ?? scope) === scope ? defaults.value : undefined
    const value = section.attributes.get("value") ?? inherited
    if (scope === "path" && value !== undefined && /^(?:[/\\]|[A-Za-z]:[/\\])|(?:^|\/)\.\.(?:\/|$)/.test(value)) {
      const repair = "Write a path relative to the project root, such as value=src/billing/."
      return yield* Either.left(attributeFault(`The path "${value}" is not inside the project.`, repair, section.line))
    }
    return {
      ...section.named,
      text: section.body,
      severity: severity ?? null,
      scope: scope === undefined || value === undefined ? null : { type: scope, value },
      unresolved: Object.entries({ severity, scope, value }).flatMap(([name, given]) =>
        given === undefined ? name : []
      )
    }
  })

export const readRules: Adapter = refusingDeepNesting((source) =>
  Either.gen(function* () {
    const sections = yield* readSections(source)
    const rules = yield* Either.all(sections.map((section) => ruleOf(section, source.options)))
    return { ...noFacts, rules, warnings: unknownAttributes(sections, ["severity", "scope", "value"]) }
  })
)
