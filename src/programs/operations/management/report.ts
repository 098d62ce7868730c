// What the three management commands show alike.
import * as Schema from "effect/Schema"
import type { Management } from "../../../services/domain/management/decision.ts"
import { Finding, findingsOf } from "../../../services/domain/management/observation.ts"
import { flag } from "../fields.ts"
import { details, section, table } from "../text.ts"

export const explain = flag("Also show how each observed property was judged")

export const explanationField = { explanation: Schema.optional(Schema.Array(Finding)) }

export const explained = (input: { readonly explain?: boolean }, { observation }: Management) =>
  input.explain ? { explanation: findingsOf(observation) } : {}

export const explanationText = (findings: ReadonlyArray<Finding> = []) =>
  section("Observed", table(findings.map(({ property, value, verdict }) => [property, String(value ?? "-"), verdict])))

export const managementText = ({ decision, ...management }: Management) =>
  details({
    Because: [...new Set(decision.reasons.map(({ code }) => code))].join(", "),
    Unknown: decision.unknown_observations.join(", "),
    Reassess: decision.reevaluation_signals.join(", "),
    Lacks: management.admission_gaps.join(", "),
    Required: decision.required_actions.join(", "),
    Record: management.record_required && "due",
    Contract: management.contract_fingerprint
  })
