// Whether what happened is something that the rules allow.
import assert from "node:assert/strict"
import { isDeepStrictEqual } from "node:util"
import { holderOf, isReady, isScripted, predict as predictLedger } from "./rules.ts"
import { visible as visibleLedger } from "./world.ts"

/** Every state that some order of the calls leads to. A call without an answer may have stopped at any durable point. */
function* endings(state, calls, mayConflict, model) {
  const { predict, visible } = model
  if (calls.length === 0) yield state
  for (const call of calls) {
    const { answer, states } = predict(state, call.operation)
    const possible = call.answer === undefined ? states : call.answer === answer ? states.slice(-1) : []
    // The model does not count events, and a rival may have recorded one that changes nothing else.
    if (mayConflict && call.answer === "RevisionConflict" && isScripted(call.operation)) possible.push(state)
    const rest = calls.filter((other) => other !== call)
    for (const next of possible) {
      const moved = state.moved || !isDeepStrictEqual(visible(next), visible(state))
      yield* endings({ ...next, moved }, rest, mayConflict, model)
    }
  }
}

/** The states that explain both the answers and the files. Several remain when they differ in what files do not show. */
export const explain = (
  states,
  calls,
  seen,
  mayConflict,
  model = { predict: predictLedger, visible: visibleLedger }
) => {
  const { predict, visible } = model
  const held = seen.claims.map((claim) => claim.split(" ")[0])
  assert.equal(new Set(held).size, held.length, `Double claim: ${seen.claims.join(", ")}`)

  const answered = states.flatMap((state) => [...endings(state, calls, mayConflict, model)])
  const predicted = () => calls.map(({ operation }) => predict(states[0], operation).answer).join(", ")
  if (answered.length === 0)
    assert.fail(
      `Wrong answer: ${calls.map(({ answer }) => answer ?? "killed").join(", ")}. Alone, each would get: ${predicted()}`
    )
  const fitting = answered.filter((state) => isDeepStrictEqual(visible(state), seen))
  if (fitting.length === 0) assert.deepEqual(seen, visible(answered.at(-1)))
  return fitting
    .map((state) => ({ ...state, moved: false }))
    .filter((state, at, all) => all.slice(0, at).every((earlier) => !isDeepStrictEqual(earlier, state)))
}

/** Those of the states that `work list` agrees with. That checks the index, which the files do not. */
export const agreeingWithList = (states, rows) => {
  const listed = rows.map(({ external_key, status, ready, claim, completion }) => {
    return { id: external_key, status, ready, holder: claim?.agent_id, verified: completion === "verified" }
  })
  const expected = (state) =>
    state.items.map((item) => ({
      id: item.id,
      status: item.status,
      ready: isReady(state, item),
      holder: holderOf(state, item.id),
      verified: item.status === "completed" && state.verified[item.id] === item.criterion
    }))
  const fitting = states.filter((state) => isDeepStrictEqual(expected(state), listed))
  if (fitting.length === 0) assert.deepEqual(listed, expected(states[0]))
  return fitting
}

/** Each command left one mark when it ran. One whose caller was killed may have left none. */
export const checkDispatches = (marks, { runs }, acknowledged) => {
  const ran = new Set()
  for (const name of marks) {
    assert.ok(!ran.has(name), `Double dispatch: ${name}`)
    assert.ok(runs[name], `${name} ran, and the journal does not know`)
    ran.add(name)
  }
  for (const name of acknowledged) assert.ok(ran.has(name), `${name} was acknowledged and never ran`)
}
