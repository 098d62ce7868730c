import { EvidenceMissing } from "../errors.ts"
import type { WorkFact } from "../sources/facts.ts"
import { manifestPath, type OrdinaryPolicy, type Project } from "../sources/manifest.ts"
import { shortKey, type Work } from "../sources/projection.ts"

export const allowsConfirmation = (
  policy: OrdinaryPolicy | undefined,
  { external_key: key, kind }: Pick<WorkFact, "external_key" | "kind">
) =>
  Boolean(
    policy?.work_items?.some((listed) => listed === key || listed === shortKey(key)) ||
    (kind !== null && policy?.kinds?.includes(kind))
  )

/** The ordinary policy that lets this work close on a confirmation, or a refusal that shows what would. */
export const policyFor = ({ sources, profile }: Project, work: Work) => {
  const source = sources.find(({ id }) => id === work.source_ref.source_id)
  const policy = source?.options.ordinary_work_policy
  const key = shortKey(work.external_key)
  if (policy && allowsConfirmation(policy, work)) return policy

  const line = `work_items = ${JSON.stringify([...(policy?.work_items ?? []), key])}`
  const table = `[sources.options.ordinary_work_policy] of ${source?.path}`
  const rest = policy ? "" : " with version = 1, policy_id, authorized_by, authorized_at and reason"
  return new EvidenceMissing({
    message: `${key} needs a passing run: no ordinary policy lets it close on a confirmation.`,
    hint: `The project's owner can allow it in ${manifestPath}, under ${table}${rest}${profile === "minimal" ? "" : ' and context_profile = "minimal"'}: ${line}`
  })
}
