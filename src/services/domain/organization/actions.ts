import type { ActionId } from "./gaps.ts"

interface Action {
  readonly instruction: string
  readonly required_fields: ReadonlyArray<string>
  readonly done_when: string
}

export const actions: Record<ActionId, Action> = {
  sources: {
    instruction: "Repair the named source, or its entry or status_map in .awr/project.toml.",
    required_fields: ["sources", "status_map"],
    done_when: "Every source reads cleanly and every status is understood."
  },
  goals: {
    instruction:
      "State the goal from what the user and the project's files say. Mark it active only if they support it.",
    required_fields: ["title", "status", "summary or success_criteria"],
    done_when: "Open work links only to confirmed goals."
  },
  work: {
    instruction: "In the ledger, give each open item a goal, acceptance criteria and a next action.",
    required_fields: ["id", "title", "status", "goal", "acceptance", "next_action"],
    done_when: "Each open item can be picked up and checked by someone new."
  },
  dependencies: {
    instruction: "Finish or correct the named dependencies, and clear the blockers that no longer hold.",
    required_fields: ["depends_on", "blocker"],
    done_when: "No dependency is unknown or circular, and some work is free to start."
  },
  evidence: {
    instruction: "Treat work that is only declared complete as unchecked until a passing run is on record.",
    required_fields: ["evidence"],
    done_when: "Completed work has a report that covers each criterion."
  },
  recheck: {
    instruction: "Run `awr intake inspect` again.",
    required_fields: [],
    done_when: "It reports no gap that matters to the work at hand."
  }
}
