import { connect, defineRelay, type RelayConfig } from 'sealed-handoff';

declare const builtAtRunTime: RelayConfig;

const relay = await connect(defineRelay(builtAtRunTime));
relay.agent('any name').work((run) => run.handoff('another', { context: { free: true } }));
