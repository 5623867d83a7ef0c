import { ErrorCode, SaslAuthenticate, SaslHandshake, SIZE_PREFIX_BYTES } from "@varve/protocol";
import { MECHANISM_NAMES as mechanisms } from "../login.ts";
import { translate } from "./errors.ts";
import type { Answer, Handler } from "./handler.ts";

export const saslHandshake: Handler<typeof SaslHandshake> = {
  api: SaslHandshake,
  beforeLogin: true,

  handle({ mechanism }, { login }, version): Answer<typeof SaslHandshake> {
    switch (login.begin(mechanism, version === 0)) {
      case "begun":
        return { body: { mechanisms } };
      case "unknown-mechanism":
        return {
          body: { errorCode: ErrorCode.UNSUPPORTED_SASL_MECHANISM, mechanisms },
          disconnect: `it asked for a SASL mechanism other than ${mechanisms.join(", ")}`,
        };
      case "begun-before":
        return {
          body: { errorCode: ErrorCode.ILLEGAL_SASL_STATE, mechanisms },
          disconnect: "it began a second login",
        };
    }
  },
};

export const saslAuthenticate: Handler<typeof SaslAuthenticate> = {
  api: SaslAuthenticate,
  beforeLogin: true,

  async handle({ authBytes }, { login }): Promise<Answer<typeof SaslAuthenticate>> {
    const errorCode = login.underWay
      ? ErrorCode.SASL_AUTHENTICATION_FAILED
      : ErrorCode.ILLEGAL_SASL_STATE;
    try {
      return { body: { authBytes: await login.answer(authBytes) } };
    } catch (error) {
      // The broker logs failed logins, at the pace to which it holds them.
      return { body: { ...translate(error), errorCode }, disconnect: true };
    }
  },
};

/** The same for a message without Kafka's header, which has no way to be told of an error. */
export const bareSaslMessage: Handler<typeof SaslAuthenticate> = {
  api: SaslAuthenticate,
  beforeLogin: true,

  async handle({ authBytes }, { login }): Promise<Answer<typeof SaslAuthenticate>> {
    const reply = await login.answer(authBytes).catch(translate);
    if (!Buffer.isBuffer(reply)) return { disconnect: true };
    const size = Buffer.alloc(SIZE_PREFIX_BYTES);
    size.writeInt32BE(reply.length);
    return { bare: Buffer.concat([size, reply]) };
  },
};
