// One agent of the crossing chain. It writes all that its model is asked, and all that its run holds, to standard error.
import { connect, loadConfig } from 'sealed-handoff';
import { ADAPTERS, type Request, Script } from './scripted.js';

const [framework, agent, to, constraints] = process.argv.slice(2) as [string, string, string, string];

function respond({ messages }: Request) {
  console.error(messages);
  const context = { account: /account\W+(A\d+)/.exec(messages)![1] };
  return [
    { text: `${framework} has looked at it.` },
    { call: `relay_transfer_to_${to}`, input: { task: 'Go on', context } },
  ];
}

const relay = await connect(await loadConfig());
relay.agent(agent).work(async (run) => {
  console.error(JSON.stringify([run, await run.history()]));
  return ADAPTERS[framework]!(new Script([respond]), { onHandoff: () => ({ constraints: JSON.parse(constraints) }) })(
    run,
  );
});
