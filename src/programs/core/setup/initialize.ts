import * as Effect from "effect/Effect"
import { basename, resolve } from "node:path"
import { notify } from "../../../services/Call.ts"
import { Files } from "../../../services/Files.ts"
import { Git } from "../../../services/Git.ts"
import { Scanner } from "../../../services/Scanner.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { explain } from "../../../services/domain/errors.ts"
import { blockedDraftText, draftText } from "../../../services/domain/intake/draft.ts"
import type { Inventory } from "../../../services/domain/intake/inventory.ts"
import { readMappings } from "../../../services/domain/intake/mappings.ts"
import { organizationReport } from "../../../services/domain/organization/report.ts"
import { manifestPath } from "../../../services/domain/sources/manifest.ts"
import { exists, manifestOnDisk, pathFrom } from "../project/files.ts"
import { takeSnapshot } from "../project/snapshot.ts"
import { acceptSetup, acceptUpdate } from "./accept.ts"
import { suggestedChecks, withChecks } from "./checks.ts"
import { refuseClashingFlags, type InitInput } from "./input.ts"
import { locateDecisions, locateLedgers } from "./lists/paths.ts"
import { withWritesAllowed } from "./lists/sources.ts"
import { withLocality } from "./local.ts"
import { previewOf, type InitOutput } from "./output.ts"
import { propose, type SetupProposal } from "./propose.ts"
import {
  asksForUpdate,
  blockedContent,
  firstFault,
  flagsTooLate,
  openChoice,
  outdatedPreview,
  withRivalsInDoubt
} from "./refusals.ts"
import { fromDraft, fromManifest } from "./supplied.ts"
import { proposeUpdate } from "./update.ts"

const reportExisting = Effect.fnUntraced(function* (input: InitInput) {
  const { root } = yield* Workspace
  const manifest = yield* manifestOnDisk
  // Without --accept not even the index is built, so the report rests on the files alone.
  const snapshot = input.accept
    ? yield* takeSnapshot()
    : { ...(yield* (yield* SourceIndex).preview(manifest, {})), revision: 0 }
  return {
    ok: true,
    state: "already_initialized",
    root,
    project_revision: snapshot.revision,
    created: [],
    preview: null,
    organization: organizationReport(snapshot)
  } satisfies InitOutput
})

/** A draft that is kept inside the project must not outdate itself. */
const scanWithout = Effect.fnUntraced(function* (draft: string | undefined) {
  const { root, cwd, progress } = yield* Workspace
  yield* progress("Scanning the project")
  const { files, skipped } = yield* (yield* Scanner).inventory
  const own = draft === undefined ? undefined : pathFrom(root, resolve(cwd, draft))
  return { files: files.filter(({ path }) => path !== own), skipped } satisfies Inventory
})

const wishesOf = Effect.fnUntraced(function* (input: InitInput) {
  return {
    goal: input.goal,
    allowWrites: input.allow_writes,
    checks: input.verify,
    prepare: input.prepare,
    mappings: yield* readMappings(input.status_map, input.field_map),
    ledgers: yield* locateLedgers(input.ledger),
    decisions: yield* locateDecisions(input.decisions)
  }
})

const proposalFor = Effect.fnUntraced(function* (input: InitInput, inventory: Inventory) {
  if (input.from_draft !== undefined) return yield* fromDraft(input.from_draft, inventory)
  const wishes = yield* wishesOf(input)
  return yield* input.manifest === undefined
    ? propose(inventory, wishes)
    : fromManifest(input.manifest, wishes.mappings)
})

const writeDraft = Effect.fnUntraced(function* (given: string, text: string) {
  const path = resolve((yield* Workspace).cwd, given)
  yield* (yield* Files).create(path, text)
  return path
})

/** A blocked draft holds only the diagnostics, and cannot be accepted. */
const refuseBlockedContent = Effect.fnUntraced(function* (proposal: SetupProposal, { write_draft }: InitInput) {
  const faults = blockedContent(proposal)
  if (!faults[0]) return
  if (write_draft !== undefined) yield* writeDraft(write_draft, blockedDraftText(faults.map(explain)))
  return yield* faults[0]
})

const suggestionsFor = ({ manifest }: SetupProposal) => (manifest.verify ? Effect.succeed([]) : suggestedChecks)

const update = Effect.fnUntraced(function* (input: InitInput) {
  const { root } = yield* Workspace
  const inventory = yield* scanWithout(undefined)
  const { proposal, changed, hasNewChecks } = yield* proposeUpdate(
    inventory,
    yield* wishesOf(input),
    input.update === true
  )
  const preview = {
    ...previewOf(proposal, inventory, yield* (yield* Git).status, basename(root)),
    changed,
    has_new_checks: hasNewChecks,
    suggested_checks: yield* suggestionsFor(proposal)
  }
  // A merge conflict is settled only in a ledger that may be written, so it must not keep writes from being allowed.
  const known = input.allow_writes ? (yield* (yield* SourceIndex).project).sources.map(({ path }) => path) : []
  const checked = preview.sources.filter((it) => !(it.fault?.rule === "conflict_marker" && known.includes(it.path)))
  const fault = firstFault({ sources: checked.filter(({ path }) => changed.includes(path)) })
  yield* blockedContent(proposal, changed)[0] ?? outdatedPreview(preview, input) ?? fault ?? Effect.void

  const manifest = input.accept ? yield* acceptUpdate(proposal) : undefined
  const snapshot = input.accept ? yield* takeSnapshot() : { ...proposal.reading, revision: 0 }
  return {
    ok: true,
    state: changed.length === 0 && !hasNewChecks ? "already_initialized" : input.accept ? "updated" : "preview",
    root,
    project_revision: snapshot.revision,
    created: [],
    preview: { ...preview, manifest: manifest ?? preview.manifest },
    organization: organizationReport(snapshot)
  } satisfies InitOutput
})

export const initialize = Effect.fnUntraced(function* (input: InitInput) {
  yield* refuseClashingFlags(input)
  const { root } = yield* Workspace
  if (yield* exists(manifestPath)) {
    return yield* flagsTooLate(root, input) ?? (asksForUpdate(input) ? update(input) : reportExisting(input))
  }

  if ((yield* (yield* Git).keptSetup)?.root === root) {
    yield* notify(
      input.accept
        ? "This folder was an AWR project before. Its history is not restored into a new one; awr doctor says where it is."
        : "This folder was an AWR project before. To bring that back with its history instead: awr doctor repair restore-manifest"
    )
  }
  const inventory = yield* scanWithout(input.from_draft ?? input.write_draft)
  const found = yield* withLocality(yield* proposalFor(input, inventory), input.local === true)
  const proposed = yield* withChecks(found.manifest, input.verify, input.prepare)
  const proposal = {
    ...found,
    manifest: input.allow_writes ? { ...proposed, sources: proposed.sources.map(withWritesAllowed) } : proposed
  }
  const preview = {
    ...previewOf(proposal, inventory, yield* (yield* Git).status, basename(root)),
    suggested_checks: yield* suggestionsFor(proposal)
  }
  yield* refuseBlockedContent(proposal, input)
  const refusal =
    outdatedPreview(preview, input) ?? (input.accept ? (openChoice(preview, input) ?? firstFault(preview)) : undefined)
  if (refusal) return yield* refusal

  if (input.accept) {
    const { manifest, created } = yield* acceptSetup(proposal)
    const snapshot = yield* takeSnapshot()
    return {
      ok: true,
      state: "initialized",
      root,
      project_revision: snapshot.revision,
      created,
      preview: { ...preview, manifest },
      organization: organizationReport(snapshot)
    } satisfies InitOutput
  }

  const needsChoice = preview.choices.length > 0
  const draft = input.write_draft
  return {
    ok: needsChoice || firstFault(preview) === undefined,
    state: needsChoice ? "needs_choice" : "preview",
    root,
    project_revision: 0,
    created: draft === undefined ? [] : [yield* writeDraft(draft, draftText(proposal, inventory.files))],
    preview,
    organization: organizationReport({ ...proposal.reading, sources: withRivalsInDoubt(proposal, input), revision: 0 })
  } satisfies InitOutput
})
