// An item's concerns, and its diff with each of them at the line that caused it.
import type { DiffLine, FileDiff, Finding, Item } from "../model.ts"
import { useAnswer } from "./board.ts"
import { Alert, Command, Paged, Part } from "./parts.tsx"
import { figure } from "./words.ts"

const Concern = ({ finding: { kind, holds, text }, place }: { finding: Finding; place?: string | null }) => (
  <p class={`concern ${holds ? "blocked" : "waiting"}`}>
    <b>{kind.replaceAll("_", " ")}</b> {place && <code>{place}:</code>} {text}
  </p>
)

export const Concerns = ({ item }: { item: Item }) => (
  <Part name="Concerns">
    <Paged all={item.concerns} first={5} class="concerns">
      {(finding) => (
        <li>
          <Concern finding={finding} place={finding.place} />
        </li>
      )}
    </Paged>
  </Part>
)

const lineClasses = { "+": "added", "-": "removed", " ": "", "@": "hunk", "\\": "hunk" }

const Line = ({ line: { sign, text, before, after, findings } }: { line: DiffLine }) => (
  <>
    <div class={`code ${lineClasses[sign]}`}>
      <span class="number">{after ?? before}</span>
      <span class="sign">{(sign === "+" || sign === "-") && sign}</span>
      <code>{text}</code>
    </div>
    {findings?.map((finding) => (
      <Concern finding={finding} />
    ))}
  </>
)

const File = ({ file, open }: { file: FileDiff; open: boolean }) => (
  <details class="panel file" open={open}>
    <summary>
      <code>{file.path}</code> {file.change !== "changed" && <span class="quiet">{file.change} </span>}
      <span class="size verified">+{figure(file.added)}</span> <span class="size blocked">−{figure(file.removed)}</span>
    </summary>
    <div>
      {file.findings.map((finding) => (
        <Concern finding={finding} />
      ))}
      {file.lines.map((line) => (
        <Line line={line} />
      ))}
      {file.lines_left_out > 0 && <p class="quiet cut">{figure(file.lines_left_out)} more lines are left out.</p>}
    </div>
  </details>
)

const hasConcern = (file: FileDiff) => file.findings.length > 0 || file.lines.some(({ findings }) => findings)

export const Changes = ({ itemKey, version }: { itemKey: string; version: string }) => {
  const { value: diff, problem } = useAnswer("diff", { key: itemKey }, version)
  return (
    <Part name="Changes">
      {problem && <Alert problem={problem} />}
      {diff?.files.map((file, at) => (
        <File key={file.path} file={file} open={hasConcern(file) || (at < 5 && file.lines.length <= 100)} />
      ))}
      {diff?.notes.map((note) => (
        <p class="quiet">{note}</p>
      ))}
      {diff?.rest && (
        <p class="quiet">
          The board shows {diff.rest.limits}. For the rest: <Command text={diff.rest.command} />
        </p>
      )}
    </Part>
  )
}
