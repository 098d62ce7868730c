import { describe, expect, it } from "vitest"
import { hashOf, sha256 } from "../src/services/domain/hash.ts"
import { findSecrets } from "../src/services/domain/secrets/screen.ts"
import { folderWith } from "./support/project.ts"

const real = ["Xk29", "fjq8", "Lm47"].join("")
const categories = (text) => findSecrets(text).map(({ category }) => category)

describe("ordinary developer text", () => {
  it.each([
    "Hash the password: argon2id",
    "- [ ] Store the password: bcrypt",
    "password: pbkdf2-sha256",
    "Encrypt the API key: AES-256-GCM",
    "Sign the token: RS256",
    "Authorization: OAuth2",
    "Authorization: role-based-access",
    "Access token: 15min",
    "Refresh token: rotate-on-use",
    "Client secret: rotate-quarterly",
    "Password: min-8-chars",
    "Forgot password: implement",
    "- [ ] **Reset password**: wireframes",
    "Reset password: AUTH-12",
    "API key: authentication",
    "JWT_SECRET=change-me-in-production",
    "Change user password: tomorrow",
    "忘记密码：redesign",
    '"forgotPassword": "Forgot your password?"',
    '"password": "Must be longer"',
    "SORT_KEY: created_at",
    "SORT_KEY: created_at_desc",
    "PARTITION_KEY=USER#123",
    "CACHE_KEY=menu:v2:{id}",
    "FEATURE_KEY=new_checkout_v2",
    "S3_KEY=uploads/avatars",
    "Design token: gray-500",
    "Color token: blue500",
    "Spacing token: space-2xl",
    "token: brand-primary-600",
    "existingSecret: orchard-database",
    "var sessionToken: UInt64 = 0",
    "call(\n  authorization=authorization,\n)",
    'KEY="${MAP_API_KEY:-${PUBLIC_MAP_KEY:-}}"',
    "MAIL_API_KEY=mk-live-v3-...",
    "POSTGRES_PASSWORD: postgres",
    "MYSQL_ROOT_PASSWORD=rootpassword",
    "postgres://postgres:postgres@localhost:5432/app",
    "It is at postgres://postgres:postgres@localhost.",
    "mysql://root:root@127.0.0.1/app",
    "amqp://guest:guest@rabbitmq:5672",
    "redis://:redis@cache:6379",
    "postgresql+asyncpg://cider:cider@db/cider",
    "postgres://cider:ciderpass@db/cider",
    "postgres://cider:cider_dev@[::1]/cider",
    "postgres://app:[YOUR-PASSWORD]@db.example.test/app",
    "postgres://{user}:{password}@db.example.test/app",
    "http://localhost:3000?email=a@example.test",
    "https://shop.example.test:8443#to=a@example.test",
    "https://example.test?next=mailto:a@example.test",
    '{"url":"http://localhost:3000","login":"a@example.test"}',
    `It opens with \`-----BEGIN PRIVATE ${"KEY"}-----\`.`,
    `-----BEGIN PRIVATE ${"KEY"}-----\n...\n-----END PRIVATE KEY-----`
  ])("passes: %j", (text) => expect(categories(text)).toEqual([]))

  it.each([
    `postgres://postgres:${real}@localhost/app`,
    `postgres://app:${real}@db/app`,
    `postgres://${real}:${real}@localhost/app`,
    `postgres://app:app${real}@db/app`,
    `postgres://app:app@${real}@db/app`,
    `postgres://app:123#${real}@db/app`,
    `https://admin:1234?${real}@example.test`,
    "postgres://app:sunshine@localhost/app",
    "postgres://postgres:postgres@db.example.test/app",
    "postgres://postgres:postgres@localhost.example.test/app",
    "postgres://postgres:postgres@10.1.2.3/app",
    `-----BEGIN PRIVATE ${"KEY"}-----\n...\n${real.repeat(4)}`
  ])("is no cover for the credential in %j", (text) => expect(categories(text)).toEqual(["credential"]))

  it.each([
    `Hash the password: ${real}`,
    `Design token: ${real}`,
    `SORT_KEY: ${real}`,
    "Reset password: hunter22",
    "Reset password: Summer-2024",
    "Admin password: sunshine",
    "password: Design-123",
    "password: 80417265",
    "password: correct-horse-battery",
    'password: "correct horse battery staple"',
    "ADMIN_PASSWORD=admin123",
    "JWT_SECRET=purple-monkey-dishwasher",
    "AUTH_TOKEN=purple-monkey-dishwasher",
    "API key: purple-monkey-dishwasher",
    "token: 3f2c9a1e-77b0-4c1d-9e55-0a6b8d2f4c71",
    "token: qzkxwvbnmplrtd"
  ])("is no cover for the doubtful value in %j", (text) => expect(categories(text)).toHaveLength(1))
})

describe("a review stored when the detectors found more", () => {
  const todo = [
    "- [ ] Hash the password: argon2id",
    "- [ ] Demo password: demo2024x",
    "- [ ] Design token: gray-500 and password: demo2025y",
    ""
  ].join("\n")
  const places = [
    { line: 1, column: 16 },
    { line: 2, column: 12 },
    { line: 3, column: 14 }
  ]

  /** Spelled out, so that it stays the receipt that release 0.1.0 writes. */
  const reviewed = (found, spoil = (review) => review) => {
    const source_sha256 = sha256(todo)
    const findings = found.map((place) => {
      const finding = { category: "labelled_value", signature: "labelled_assignment", ...place }
      const id = `finding-${hashOf([source_sha256, finding]).slice(0, 12)}`
      return { id, ...finding, reviewable: true, structured_path: null, decoded_format: null }
    })
    const review = {
      ...{ version: 1, project_root: "/elsewhere", reviewer: "owner", reviewed_at: 1 },
      decisions: findings.map(({ id }) => ({ finding_id: id, reason: "Public" })),
      assessment: { version: 1, policy_version: 1, locator: "project://TODO.md", source_sha256, findings }
    }
    const receipt = `.awr/content-reviews/${hashOf(["TODO.md", source_sha256, 1])}.json`
    return folderWith({ "TODO.md": todo, [receipt]: JSON.stringify(spoil(review)) })
  }
  const approves = async (project) => (await project.run("init", "--accept")).stdout.includes("3 items (3 planned)")

  it("still approves its unchanged file", async () => {
    expect(findSecrets(todo)).toMatchObject([places[1], { line: 3, column: 34 }])
    const project = reviewed(places)
    expect(await approves(project)).toBe(true)
    expect(await project.json("ready")).toMatchObject({ ready_total: 3, source_warnings: [] })
  })

  it.each([
    ["passes over a line that is found", places.slice(0, 2), undefined],
    ["lacks a decision", places, (review) => ({ ...review, decisions: review.decisions.slice(1) })],
    ["is of other bytes", places, (review) => ({ ...review, assessment: { ...review.assessment, source_sha256: "0" } })]
  ])("does not if it %s", async (_, found, spoil) => expect(await approves(reviewed(found, spoil))).toBe(false))
})
