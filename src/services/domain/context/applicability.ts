// Which rules and decisions bear on a piece of work. What cannot be told is `unknown`, never `no`.
import picomatch from "picomatch/posix.js"
import { hashOf } from "../hash.ts"
import { criteriaOf } from "../readiness/outline.ts"
import type { Decision, Rule, Work } from "../sources/projection.ts"
import type { ContextRequest, Dossier } from "./dossier.ts"

export type Applies = "yes" | "no" | "unknown"

/** The project's own folder, written as . or ./, is everything in it. */
const tidy = (path: string) => path.replace(/^\.(\/|$)/, "") || "**"
const isOneFile = (path: string) => !path.endsWith("/") && !picomatch.scan(path).isGlob

const pathsApply = (patterns: ReadonlyArray<string>, declared: ReadonlyArray<string>): Applies => {
  const paths = declared.map(tidy)
  const globs = patterns.map(tidy).map((pattern) => (pattern.endsWith("/") ? `${pattern}**` : pattern))
  if (paths.some((path) => picomatch.isMatch(path, globs, { dot: true }))) return "yes"
  return paths.length > 0 && paths.every(isOneFile) ? "no" : "unknown"
}

const among = (value: string, declared: ReadonlyArray<string>): Applies =>
  value === "*" || declared.includes(value) ? "yes" : declared.length === 0 ? "unknown" : "no"

interface Subject {
  readonly request: Pick<ContextRequest, "work" | "agent" | "paths" | "tags">
}
type Setting = Subject & Pick<Dossier, "project" | "rules">

const pathsOf = ({ request }: Subject) => [...(request.work?.paths ?? []), ...(request.paths ?? [])]

const ruleApplies = ({ scope }: Rule, setting: Setting): Applies => {
  const { work, agent, tags = [] } = setting.request
  switch (scope?.type) {
    case "project":
      return among(scope.value, [setting.project.key, setting.project.name])
    case "work_item":
      return among(scope.value, work ? [work.external_key] : [])
    case "agent":
      return among(scope.value, agent ? [agent] : [])
    case "tag":
      return among(scope.value, [...(work?.tags ?? []), ...tags])
    case "path":
      return pathsApply([scope.value], pathsOf(setting))
    case undefined:
      return "unknown"
  }
}

/** The rules that apply or may apply. One without a severity might be hard, so it binds too. */
export const rulesInForce = (setting: Setting) =>
  setting.rules
    // A bare heading with neither text nor attributes is only a title.
    .filter((rule) => rule.text !== "" || rule.severity !== null)
    .map((rule) => ({
      rule,
      applies: ruleApplies(rule, setting),
      binding: rule.severity === "hard" || rule.severity === null
    }))
    .filter(({ applies }) => applies !== "no")

export type RuleInForce = ReturnType<typeof rulesInForce>[number]

export const termsHash = (work: Work, setting: Setting) =>
  hashOf([
    criteriaOf(work),
    rulesInForce(setting).flatMap(({ rule, binding }) => (binding ? [[rule.title, rule.text]] : []))
  ])

export const decisionApplies = (decision: Decision, work: Work, setting: Subject): Applies => {
  if (decision.affected_keys.some((key) => key === "*" || key === work.external_key)) return "yes"
  if (decision.paths.length > 0) return pathsApply(decision.paths, pathsOf(setting))
  return decision.affected_keys.length > 0 ? "no" : "unknown"
}
