// A PostgreSQL server for tests and benchmarks, on loopback, in a temporary folder.
import { execFile, execFileSync } from "node:child_process"
import { once } from "node:events"
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs"
import { createServer } from "node:net"
import { tmpdir } from "node:os"
import { delimiter, join } from "node:path"
import { promisify } from "node:util"

export const password = "s3cr:t/p@ss"

const debianFolders = existsSync("/usr/lib/postgresql")
  ? readdirSync("/usr/lib/postgresql").map((version) => `/usr/lib/postgresql/${version}/bin`)
  : []
const bin = [...debianFolders, ...process.env.PATH.split(delimiter)].find((folder) =>
  ["initdb", "pg_ctl", "psql"].every((program) => existsSync(join(folder, program)))
)

/** PostgreSQL refuses to run as root. */
const idOf = (flag) => Number(execFileSync("id", [flag, "nobody"]))
const user = process.getuid() === 0 ? { uid: idOf("-u"), gid: idOf("-g") } : {}

export const freePort = async () => {
  const probe = createServer().listen(0, "127.0.0.1")
  await once(probe, "listening")
  const { port } = probe.address()
  await once(probe.close(), "close")
  return port
}

/** It runs from `create` to `remove`. The user in its `url` owns one database, and has no other right. */
export const makePostgres = () => {
  const folder = mkdtempSync(join(tmpdir(), "awr-postgres-"))
  const runHere = (program, args) =>
    promisify(execFile)(program, args, { cwd: folder, env: { PATH: process.env.PATH }, ...user })
  const run = (program, ...args) => runHere(join(bin, program), args)
  const configure = (settings) => writeFileSync(join(folder, "data/postgresql.conf"), settings, { flag: "a" })
  const control = (...args) => run("pg_ctl", "-D", "data", "-l", "log", "-w", ...args)
  const server = {
    start: () => control("start"),
    /** As a crash does it, so that the next start has to recover. */
    crash: () => control("stop", "-m", "immediate"),
    /** From now on it takes only TLS, with a certificate for localhost. Gives the file of the authority that signed it. */
    requireTls: async () => {
      const certify = (name, ...options) =>
        runHere("openssl", [
          ..."req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2".split(" "),
          ...["-subj", `/CN=${name}`, "-keyout", `${name}.key`, "-out", `${name}.crt`, ...options]
        ])
      await certify("ca")
      await certify("localhost", "-CA", "ca.crt", "-CAkey", "ca.key", "-addext", "subjectAltName=DNS:localhost")
      configure("ssl = on\nssl_cert_file = '../localhost.crt'\nssl_key_file = '../localhost.key'\n")
      writeFileSync(join(folder, "data/pg_hba.conf"), "local all all trust\nhostssl all all all scram-sha-256\n")
      await control("restart")
      return join(folder, "ca.crt")
    },
    sql: async (text, database = "team") =>
      (
        await run("psql", "-h", folder, "-p", `${server.port}`, "-U", "admin", "-d", database, "-Atc", text)
      ).stdout.trim()
  }
  const create = async () => {
    if (!bin) throw new Error("This needs PostgreSQL's initdb, as in Debian's package postgresql.")
    if (user.uid) chownSync(folder, user.uid, user.gid)
    server.port = await freePort()
    server.url = `postgres://awr:${encodeURIComponent(password)}@127.0.0.1:${server.port}/team`
    await run(
      "initdb",
      "-D",
      "data",
      "-U",
      "admin",
      "-E",
      "UTF8",
      // One that folds letter case beyond ASCII, as most servers' do.
      "--locale=C.UTF-8",
      "--no-sync",
      "--auth-local=trust",
      "--auth-host=scram-sha-256"
    )
    configure(`listen_addresses = '127.0.0.1'\nport = ${server.port}\nunix_socket_directories = '${folder}'\n`)
    await server.start()
    await server.sql(`CREATE ROLE awr LOGIN PASSWORD '${password}'`, "postgres")
    await server.sql("CREATE DATABASE team OWNER awr", "postgres")
  }
  const remove = () => server.crash().finally(() => rmSync(folder, { recursive: true, force: true }))
  return Object.assign(server, { create, remove })
}
