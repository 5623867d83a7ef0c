import * as wire from "../src/index.ts";

type Fields = Record<string, unknown>;

const name = "湖".repeat(50);
const bytes = Buffer.alloc(200, 1);
const twice = <T>(element: T) => [element, element];
const byTopic = (partition: unknown) => twice({ name, partitions: twice(partition) });
const answered = { throttleTimeMs: 1, errorCode: 2 };
const member = { memberId: "m", instanceId: "i" };
const membership = { group: name, generation: 3, ...member };
const protocol = { protocolType: "consumer", protocol: "range" };
const offset = { partition: 1, offset: 2 ** 40, leaderEpoch: 3, metadata: name };
const outcomes = byTopic({ partition: 1, errorCode: 2 });
const committed = byTopic({ ...offset, errorCode: 2 });

/** As `SAMPLES`: the calls of consumer groups. */
export const GROUP_SAMPLES: [wire.Api, Fields, Fields][] = [
  [
    wire.JoinGroup,
    {
      group: name,
      sessionTimeoutMs: 1,
      rebalanceTimeoutMs: 2,
      ...member,
      protocolType: "consumer",
      protocols: twice({ name, metadata: bytes }),
      reason: "r",
    },
    {
      ...answered,
      generation: 3,
      ...protocol,
      leaderId: "l",
      skipAssignment: true,
      memberId: "m",
      members: twice({ ...member, metadata: bytes }),
    },
  ],
  [
    wire.SyncGroup,
    { ...membership, ...protocol, assignments: twice({ memberId: "m", assignment: bytes }) },
    { ...answered, ...protocol, assignment: bytes },
  ],
  [wire.Heartbeat, membership, answered],
  [
    wire.LeaveGroup,
    { group: name, memberId: "m", members: twice({ ...member, reason: "r" }) },
    { ...answered, members: twice({ ...member, errorCode: 3 }) },
  ],
  [
    wire.OffsetCommit,
    { ...membership, retentionMs: 2 ** 40, topics: byTopic(offset) },
    { throttleTimeMs: 1, topics: outcomes },
  ],
  [
    wire.OffsetFetch,
    {
      group: name,
      topics: byTopic(1),
      groups: twice({ group: name, memberId: "m", memberEpoch: 2, topics: byTopic(1) }),
      requireStable: true,
    },
    {
      ...answered,
      topics: committed,
      groups: twice({ group: name, topics: committed, errorCode: 3 }),
    },
  ],
  [wire.OffsetDelete, { group: name, topics: byTopic(1) }, { ...answered, topics: outcomes }],
  [
    wire.DescribeGroups,
    { groups: twice(name), includeAuthorizedOperations: true },
    {
      throttleTimeMs: 1,
      groups: twice({
        errorCode: 2,
        group: name,
        state: "Stable",
        ...protocol,
        members: twice({ ...member, clientId: "c", host: "h", metadata: bytes, assignment: bytes }),
        authorizedOperations: 3,
      }),
    },
  ],
  [
    wire.ListGroups,
    { states: twice("Stable"), types: twice("classic") },
    {
      ...answered,
      groups: twice({ group: name, protocolType: "consumer", state: "Stable", type: "classic" }),
    },
  ],
  [
    wire.DeleteGroups,
    { groups: twice(name) },
    { throttleTimeMs: 1, groups: twice({ group: name, errorCode: 2 }) },
  ],
];
