import * as Effect from "effect/Effect"
import type { GoalCount, Grouping, GroupProgress } from "../../../services/domain/sources/projection.ts"
import type { Database } from "../../sql/database.ts"

/** Work that links to several goals counts under its first. */
const nameBy: Record<Grouping, (table: string) => string> = {
  milestone: (work) => `${work}.milestone`,
  goal: (work) => `${work}.standing ->> '$.goal_keys[0]'`,
  section: (work) => `(SELECT body ->> 'section' FROM facts WHERE id = ${work}.fact)`
}

export const progressBy = Effect.fnUntraced(function* (database: Database, grouping: Grouping) {
  const name = nameBy[grouping]
  const groups = yield* database.query(
    (sql) => sql<Omit<GroupProgress, "depends_on">>`
      SELECT ${sql.literal(name("work"))} AS name, count(*) AS total, sum(status = 'completed') AS completed,
        sum(standing ->> 'completion' IS 'verified') AS verified, sum(queue <> 'closed') AS open,
        sum(queue = 'current') AS under_way, sum(queue = 'ready') AS ready, sum(queue = 'blocked') AS blocked
      FROM work GROUP BY 1 ORDER BY min(position)`
  )
  const edges = yield* database.query(
    (sql) => sql<{ name: string | null; needs: string | null }>`
      SELECT DISTINCT ${sql.literal(name("work"))} AS name, ${sql.literal(name("needed"))} AS needs
      FROM work CROSS JOIN links ON links.fact = work.fact AND relation = 'depends_on'
      CROSS JOIN work AS needed ON needed.key = links.target`
  )
  return groups.map((group): GroupProgress => ({
    ...group,
    depends_on: edges.filter((edge) => edge.name === group.name).map(({ needs }) => needs)
  }))
})

/** Only closed work can be archived, so only its facts are looked at. */
export const completionsByGoal = (database: Database, hasArchived: boolean) =>
  database.query(
    (sql) => sql<GoalCount>`
      SELECT goal.value AS goal, standing ->> 'completion' AS completion, count(DISTINCT work.rowid) AS total
      FROM work LEFT JOIN json_each(standing, '$.goal_keys') AS goal
      WHERE status <> 'cancelled' AND (
        ${Number(!hasArchived)} OR queue <> 'closed'
        OR NOT (SELECT outline ->> 'archived' FROM facts WHERE facts.id = work.fact))
      GROUP BY 1, 2`
  )
