import type { Joined } from "@varve/broker";
import {
  ErrorCode,
  Heartbeat,
  JoinGroup,
  LeaveGroup,
  type ResponseInput,
  SyncGroup,
} from "@varve/protocol";
import type { Answer, Handler } from "../handler.ts";
import { answerOrCode, groupCode, membershipIn, nameIn } from "./fields.ts";

const FIRST_JOIN_IN_TWO_STEPS = 4;
const FIRST_JOIN_WITH_NULL_PROTOCOL = 7;
const FIRST_JOIN_THAT_SKIPS_ASSIGNMENT = 9;
const FIRST_SYNC_THAT_NAMES_ITS_PROTOCOL = 5;
const FIRST_LEAVE_OF_SEVERAL = 3;

export const joinGroup: Handler<typeof JoinGroup> = {
  api: JoinGroup,

  async handle(request, session, version): Promise<Answer<typeof JoinGroup>> {
    const { group, protocolType, protocols, sessionTimeoutMs, rebalanceTimeoutMs } = request;
    const { broker, clientId, peer, ending } = session;
    const wanted = {
      ...nameIn(request),
      clientId,
      host: peer.slice(0, peer.lastIndexOf(":")),
      sessionMs: sessionTimeoutMs,
      rebalanceMs: rebalanceTimeoutMs < 0 ? sessionTimeoutMs : rebalanceTimeoutMs,
      protocolType,
      protocols,
      signal: ending,
    };
    const protocol = version < FIRST_JOIN_WITH_NULL_PROTOCOL ? "" : null;
    try {
      if (version >= FIRST_JOIN_IN_TWO_STEPS && !request.memberId && request.instanceId === null) {
        const memberId = broker.groups.reserve(group, wanted);
        return { body: { errorCode: ErrorCode.MEMBER_ID_REQUIRED, protocol, memberId } };
      }
      return { body: joinedIn(version, await broker.groups.join(group, wanted)) };
    } catch (error) {
      return { body: { errorCode: groupCode(error), protocol, memberId: request.memberId } };
    }
  },
};

export const syncGroup: Handler<typeof SyncGroup> = {
  api: SyncGroup,

  async handle(request, { broker, ending }, version): Promise<Answer<typeof SyncGroup>> {
    const { group, protocolType, protocol, assignments } = request;
    if (
      version >= FIRST_SYNC_THAT_NAMES_ITS_PROTOCOL &&
      (protocolType === null || protocol === null)
    )
      return { body: { errorCode: ErrorCode.INCONSISTENT_GROUP_PROTOCOL } };
    return answerOrCode(() =>
      broker.groups.sync(group, {
        ...membershipIn(request),
        protocolType: protocolType ?? undefined,
        protocol: protocol ?? undefined,
        assignments,
        signal: ending,
      }),
    );
  },
};

export const heartbeat: Handler<typeof Heartbeat> = {
  api: Heartbeat,

  handle: (request, { broker }) =>
    answerOrCode(() => {
      broker.groups.heartbeat(request.group, membershipIn(request));
      return {};
    }),
};

export const leaveGroup: Handler<typeof LeaveGroup> = {
  api: LeaveGroup,

  handle: ({ group, memberId, members: several }, { broker }, version) =>
    answerOrCode(() => {
      const alone = version < FIRST_LEAVE_OF_SEVERAL;
      const leaving = alone ? [{ memberId, instanceId: null }] : several;
      const outcomes = broker.groups.leave(group, leaving.map(nameIn));
      const members = leaving.map((member, at) => ({
        ...member,
        errorCode: outcomes[at] ? groupCode(outcomes[at]) : ErrorCode.NONE,
      }));
      return alone ? { errorCode: members[0]?.errorCode } : { members };
    }),
};

function joinedIn(version: number, joined: Joined): ResponseInput<typeof JoinGroup> {
  const { formerId, leaderId, memberId } = joined;
  if (formerId === undefined || leaderId !== memberId) return joined;
  // An older client cannot be told to lead and not to assign, so it is not told that it leads.
  return version < FIRST_JOIN_THAT_SKIPS_ASSIGNMENT
    ? { ...joined, leaderId: formerId, members: [] }
    : { ...joined, skipAssignment: true };
}
