// What an unattended agent is told before its context.
import { lines } from "../text/layout.ts"
import { quotedOutput } from "../text/output.ts"
import { shellWord } from "../text/wording.ts"

interface Situation {
  /** How AWR is started in the agent's shell. */
  readonly awr: string
  readonly number: number
  readonly most: number
  readonly failure: string | null
  readonly conflicts: ReadonlyArray<string>
}

export const instructions = ({ awr, number, most, failure, conflicts }: Situation): string => {
  const [cause, ...output] = failure?.split("\n") ?? []
  return lines(
    "You are working unattended on one task, in a Git worktree of its own. Nobody reads your replies.",
    awr !== "awr" && `Wherever this text says awr, run this in your shell: ${awr}`,
    "",
    "- Do the task below, and no other. Leave the task list and Git alone: AWR ticks, commits and merges.",
    '- After each step: awr save --did "…" --next "…"',
    '- To finish: awr verify, then awr done --check 1="what you saw", with one --check for each criterion. Then end your turn.',
    "- Only awr done counts. Work that removes, skips or weakens a test or a check is held for a person, and does not land.",
    '- If you need an answer from a person: awr save --next "…" --ask "QUESTION". Then end your turn.',
    '- If it cannot be done honestly: awr stop --blocked "REASON". Then end your turn.',
    cause !== undefined &&
      `\nThis is attempt ${number} of ${Math.max(number, most)}, and the earlier changes are in place. The last one failed: ${cause}`,
    output.length > 0 && quotedOutput(output.join("\n")),
    conflicts.length > 0 &&
      [
        "\nOther work has landed meanwhile, and is merged in. Settle the conflict markers in these files, keeping both sides' intent:",
        ...conflicts.map((path) => `- ${shellWord(path)}`)
      ].join("\n")
  )
}
