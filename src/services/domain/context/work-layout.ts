// The sections of L1, in reading order.
import { currencyOf } from "../completion/documents.ts"
import type { JournalEvent } from "../journal/events.ts"
import { partyName } from "../proof/proof.ts"
import { criteriaOf } from "../readiness/outline.ts"
import { isSelectable } from "../readiness/standing.ts"
import { lineOf, keyAndTitle, shortKey, type Work } from "../sources/projection.ts"
import { clip, someOf } from "../text/wording.ts"
import { decisionApplies } from "./applicability.ts"
import { bullet, labelled, type Chunk } from "./chunks.ts"
import {
  checkpointChunks,
  executionChunks,
  gapChunks,
  inSection,
  nextActionLine,
  optionalChunk,
  questionChunks,
  ruleChunks
} from "./common-sections.ts"
import { documentChunks, quoteChunks, ruleFileChunks } from "./detail-layout.ts"
import type { WorkDossier } from "./dossier.ts"
import type { Gap } from "./packets.ts"

/** Past this many, more lines of one kind would crowd the context without helping the work. */
export const mostOfAKind = 20

const workLine = (work: Work) => `${keyAndTitle(work, " ")} (${work.status})`

const opening = ({ work, project, sources, request, gitBranch }: WorkDossier) => {
  const chunk = inSection("")
  const versions = sources
    .filter(({ id, role }) => role === "primary" || id === work.source_ref.source_id)
    .map(({ path, source_revision }) => `${path} r${source_revision}`)
  return [
    ...chunk("work", labelled("# ", keyAndTitle(work, ": ")), {
      entity: `work:${work.external_key}`
    }),
    ...chunk(
      "project",
      labelled(
        "Project ",
        `${project.name}${gitBranch ? `, on the Git branch ${gitBranch}` : ""}${request.branch.id === null ? "" : `, runtime branch ${request.branch.name}`}. Read from ${someOf(versions)}.`
      )
    )
  ]
}

const requestedChanges = ({ work: { review } }: WorkDossier) =>
  review?.state === "changes_requested" && review.by
    ? inSection("Changes requested")(
        "review",
        `${bullet(review.text ?? "")}\n${labelled("  Asked by: ", partyName(review.by))}`
      )
    : []

const goals = ({ goals, goalsLinked }: WorkDossier) =>
  goals.flatMap((goal) => {
    const chunk = inSection(goalsLinked ? "Goal" : "Project goal")
    const { external_key: key, title, status, summary, success_criteria } = goal
    const criteria = success_criteria.map((criterion) => labelled("  Success: ", criterion))
    return [
      ...chunk(key, [bullet(`${title} (${status ?? "no status"})`), ...criteria].join("\n"), { entity: `goal:${key}` }),
      ...chunk(
        `${key}/summary`,
        summary !== title && summary && labelled("  About: ", summary),
        optionalChunk(10, "goal text")
      )
    ]
  })

const sharedCriteria = (dossier: WorkDossier) =>
  dossier.sharedCriteria.flatMap(({ external_key, title, acceptance }) =>
    inSection("What this work contributes to")(
      external_key,
      [bullet(title), ...acceptance.map((criterion) => labelled("  Success: ", criterion))].join("\n"),
      optionalChunk(21, "list of shared criteria")
    )
  )

const currentWork = ({ work, milestone, parent, parts, checkpoint, direction, request }: WorkDossier) => {
  const chunk = inSection("Current work")
  const lag = { not_in_ledger: " (the ledger does not say so yet)", unmerged: " (completed in another checkout)" }
  const held = request.session?.status === "active" && request.session.work === work.external_key
  const status = held && isSelectable(work.status) ? `started (${work.status} in the ledger)` : work.status
  return [
    ...chunk("status", `Status: ${status}${work.pending ? lag[work.pending] : ""}`),
    ...chunk("place", labelled("Listed at: ", lineOf(work) + (work.section ? `, under "${work.section}"` : ""))),
    ...chunk("phase", work.milestone && labelled("Milestone: ", milestone?.title ?? work.milestone)),
    ...chunk("parent", parent && labelled("Part of: ", workLine(parent))),
    ...chunk(
      "parent/detail",
      parent &&
        [
          ...(parent.summary ? [labelled("  About it: ", parent.summary)] : []),
          ...parent.acceptance.map((it) => labelled("  Its criterion: ", it))
        ].join("\n"),
      optionalChunk(29, "parent's description")
    ),
    ...chunk("paths", work.paths.length > 0 && labelled("Paths: ", work.paths.join(", "))),
    ...chunk("intent", request.intent && labelled("Intent: ", request.intent)),
    ...chunk("blocker", work.blocker && labelled("Blocker: ", work.blocker)),
    ...chunk("next_action", nextActionLine(work.next_action, checkpoint)),
    ...chunk(
      "direction",
      direction !== work.next_action && direction && labelled("It was opened again with this next action: ", direction)
    ),
    ...chunk("summary", work.summary && labelled("About: ", work.summary), optionalChunk(20, "work description")),
    ...parts.flatMap((part) => chunk(part.external_key, labelled("Part: ", workLine(part)), optionalChunk(22, "part")))
  ]
}

const acceptance = ({ work }: WorkDossier) =>
  criteriaOf(work).flatMap((criterion, at) => inSection("Acceptance")(`${at + 1}`, bullet(criterion, `${at + 1}.`)))

const notes = ({ notes }: WorkDossier) =>
  notes.flatMap(({ id, text }) =>
    inSection("Notes from earlier work (not rules)")(id, bullet(text), optionalChunk(27, "note"))
  )

const dependencies = ({ work, dependencies, groundwork }: WorkDossier) => {
  const told = ({ external_key }: Work) => {
    const { did, files = [] } = groundwork.get(external_key) ?? {}
    return [
      did && labelled("  It did: ", clip(did, 300)),
      files.length > 0 && labelled("  It changed: ", someOf(files, 8))
    ].filter(Boolean)
  }
  const chunk = inSection("Dependencies")
  const required = new Set(work.depends_on.filter(({ required }) => required).map(({ key }) => key))
  const finished = dependencies.filter(({ status }) => status === "completed")
  const waits = work.obstacles.find(({ code }) => code === "dependency_not_completed")
  const totals = `${finished.length} of ${work.depends_on.length} completed${waits ? `; the work ${waits.detail}` : ""}.`
  return [
    ...chunk("totals", work.depends_on.length > 0 && labelled("", totals)),
    ...dependencies.flatMap((other) =>
      chunk(
        other.external_key,
        [bullet(workLine(other) + (required.has(other.external_key) ? "" : ", optional")), ...told(other)].join("\n"),
        {
          entity: `work:${other.external_key}`,
          ...((other.status === "completed" || !required.has(other.external_key)) &&
            optionalChunk(40, "dependency line"))
        }
      )
    )
  ]
}

const acceptedDecisions = (dossier: WorkDossier, applies: "yes" | "unknown") =>
  dossier.decisions.filter(
    (decision) => decision.status === "accepted" && decisionApplies(decision, dossier.work, dossier) === applies
  )

const decisions = (dossier: WorkDossier) => {
  const chunk = inSection("Decisions")
  return [
    ...acceptedDecisions(dossier, "yes").flatMap(({ external_key: key, title, decision, source_ref }) =>
      chunk(key, bullet(`${title} (${source_ref.path})${decision ? `: ${decision}` : ""}`), {
        entity: `decision:${key}`
      })
    ),
    ...acceptedDecisions(dossier, "unknown")
      .slice(-mostOfAKind)
      .reverse()
      .flatMap(({ external_key: key, title, source_ref }) =>
        chunk(key, bullet(`${title} (${source_ref.path})`), {
          entity: `decision:${key}`,
          ...optionalChunk(45, "decision")
        })
      )
  ]
}

const steps = ({ steps }: WorkDossier) =>
  steps.newest.flatMap(({ digest }, at) =>
    inSection("Finished steps, newest first")(
      `${steps.total - at}`,
      digest && bullet(digest),
      optionalChunk(25, "finished step")
    )
  )

const recentDelta = ({ delta, checkpoint }: WorkDossier) => {
  const atCheckpoint = delta.baseline === checkpoint?.project_revision
  const chunk = inSection(
    delta.baseline === null ? "Events" : `Since ${atCheckpoint ? "that checkpoint" : `revision ${delta.baseline}`}`
  )
  const eventLine = ({ importance, event_type, summary }: JournalEvent) =>
    bullet(`[${importance}] ${event_type}: ${summary}`)
  const tally = Object.entries(delta.tally).map(([type, count]) => `${count} ${type}`)
  const entities = [...delta.entities.map(shortKey), ...(checkpoint?.changed_entities ?? [])]
  return [
    ...chunk("sources", delta.sources.length > 0 && labelled("Changed sources: ", delta.sources.join(", "))),
    ...delta.critical.flatMap((event) => chunk(`event/${event.project_revision}`, eventLine(event))),
    ...delta.important.flatMap((event) =>
      chunk(`event/${event.project_revision}`, eventLine(event), optionalChunk(30, "event"))
    ),
    ...chunk(
      "entities",
      entities.length > 0 && labelled("Changed: ", entities.join(", ")),
      optionalChunk(35, "change list")
    ),
    ...chunk("tally", tally.length > 0 && `Events: ${tally.join(", ")}`, optionalChunk(60, "event count"))
  ]
}

const evidence = ({ work, evidence, request }: WorkDossier) => {
  const recorded = evidence.map((record) => {
    const currency = request.source_sha ? `, ${currencyOf(record, request.source_sha, request.branch.id)}` : ""
    return [
      record.external_key,
      `${record.external_key} (${record.level}${currency}): ${record.command ?? "no command"}`
    ] as const
  })
  const listed = work.evidence
    .filter(({ locator }) => !evidence.some((record) => record.locator === locator))
    .map(
      ({ locator, summary }) => [locator, `${locator}${summary ? `: ${summary}` : ""} (listed in the ledger)`] as const
    )
  return [...recorded, ...listed].flatMap(([key, text]) =>
    inSection("Evidence")(key, bullet(text), optionalChunk(55, "evidence record"))
  )
}

export const layOutWork = (dossier: WorkDossier, gaps: ReadonlyArray<Gap>) => ({
  chunks: [
    ...opening(dossier),
    ...requestedChanges(dossier),
    ...gapChunks(gaps),
    ...goals(dossier),
    ...sharedCriteria(dossier),
    ...currentWork(dossier),
    ...documentChunks(dossier),
    ...acceptance(dossier),
    ...quoteChunks(dossier),
    ...ruleChunks(dossier),
    ...ruleFileChunks(dossier),
    ...dependencies(dossier),
    ...decisions(dossier),
    ...notes(dossier),
    ...checkpointChunks(dossier.checkpoint),
    ...questionChunks(dossier),
    ...steps(dossier),
    ...recentDelta(dossier),
    ...executionChunks(dossier),
    ...evidence(dossier)
  ] satisfies ReadonlyArray<Chunk>,
  unlisted: {
    "finished step": dossier.steps.total - dossier.steps.newest.length,
    decision: acceptedDecisions(dossier, "unknown").length - mostOfAKind
  }
})
