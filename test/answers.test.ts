import { describe, expect, it } from "vitest"
import { projectOf } from "./support/project.ts"

const askedTwice = async () => {
  const project = await projectOf({ id: "A" })
  await project.as("builder").json("start", "A")
  for (const question of ["Which rate?", "Which currency?"])
    await project.as("builder").json("save", "--next", "Wait", "--ask", question)
  return project
}

describe("awr answer", () => {
  it("answers the question that is named, and corrects an answer only when told to", async () => {
    const project = await askedTwice()
    expect((await project.refusal("answer", "A", "Euro", "--question", "Which")).hint).toContain("2. Which currency?")
    expect(await project.json("answer", "A", "Euro", "--question", "currency")).toMatchObject({
      wait: { question: "Which currency?", reply: "Euro" },
      still_open: [{ number: 1, question: "Which rate?" }]
    })
    expect((await project.refusal("answer", "A", "Yuan", "--question", "2")).message).toContain("Euro")
    expect((await project.json("answer", "A", "Yuan", "--correct")).wait).toMatchObject({
      question: "Which currency?",
      reply: "Yuan",
      earlier_reply: "Euro"
    })
    await project.json("answer", "A", "Seven")
    expect(await project.as("builder").text("start")).toMatch(/Which currency\?\s+Answer: Yuan/)
  })

  it("refuses a placeholder, and leaves the question open", async () => {
    const project = await askedTwice()
    for (const text of ["…", "...", " ", "TEXT"])
      expect((await project.refusal("answer", "A", text)).code).toBe("InvalidInput")
    expect((await project.json("answer", "A", "7%")).wait.question).toBe("Which rate?")
  })
})
