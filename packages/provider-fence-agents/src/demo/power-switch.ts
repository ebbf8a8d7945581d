// The demo's power switch: a file for each machine, which holds `on` or `off`.
import { existsSync } from 'node:fs';
import { mkdir, readFile, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

export interface PowerSwitch {
  readonly standIn: string;
  readonly agentsDirectory: string;
  readonly agent: string;
  /** The value of the agent's `--status-file` for a machine. */
  fileOf(machine: string): string;
  plugIn(machine: string): Promise<void>;
  powerOf(machine: string): Promise<string>;
}

const FENCE_DUMMY = '/usr/sbin/fence_dummy';

const SIMULATED_AGENT = `#!/bin/sh
while IFS='=' read -r name value; do
  case $name in action) action=$value ;; status_file) file=$value ;; esac
done
case $action in
  metadata) echo '<resource-agent name="fence_simulated"><parameters>
    <parameter name="action"><getopt mixed="-o, --action=[action]"/></parameter>
    <parameter name="status_file"><getopt mixed="--status-file=[file]"/></parameter>
    </parameters></resource-agent>' ;;
  status) [ "$(cat "$file")" = on ] || exit 2 ;;
  off) printf off >"$file" ;;
  *) exit 1 ;;
esac
`;

/** Uses the real `fence_dummy` if it is installed. No other agent is within the demo's reach. */
export async function installPowerSwitch(directory: string, realAgent: string = FENCE_DUMMY): Promise<PowerSwitch> {
  const [agentsDirectory, machines] = [join(directory, 'fence-agents'), join(directory, 'fence-machines')];
  await Promise.all([agentsDirectory, machines].map((folder) => mkdir(folder, { recursive: true })));
  const isReal = existsSync(realAgent);
  const agent = isReal ? 'fence_dummy' : 'fence_simulated';
  if (isReal) await symlink(realAgent, join(agentsDirectory, agent));
  else await writeFile(join(agentsDirectory, agent), SIMULATED_AGENT, { mode: 0o755 });
  const fileOf = (machine: string): string => join(machines, machine);
  return {
    standIn: isReal
      ? 'a file plays the power switch, and the real fence_dummy operates it'
      : 'a file plays the power switch, and a simulated agent operates it, since fence_dummy is not installed',
    agentsDirectory,
    agent,
    fileOf,
    plugIn: (machine: string): Promise<void> => writeFile(fileOf(machine), 'on'),
    powerOf: (machine: string): Promise<string> => readFile(fileOf(machine), 'utf8'),
  };
}
