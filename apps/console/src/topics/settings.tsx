import type { Topic, TopicSetting } from "@varve/server/api";
import type { ReactNode } from "react";
import { api, ask, inPath } from "../api/client.ts";
import { Action } from "../ui/action.tsx";
import { Input } from "../ui/fields.tsx";
import { Badge, Panel, Setting, SettingList } from "../ui/parts.tsx";
import { visible } from "../ui/text.tsx";
import { type Measure, duration, size } from "../ui/units.ts";
import { DeleteTopic, PurgeTopic } from "./actions.tsx";
import { ChangeRetention } from "./retention.tsx";

/** A change to one of these can remove messages. */
const REMOVES = /^(retention\.|cleanup\.policy)/;

export function Settings({ topic }: { readonly topic: Topic }): ReactNode {
  return (
    <>
      <Panel title="Settings" aside={<ChangeRetention topic={topic} />}>
        <SettingList>
          {topic.settings.map((setting) => (
            <Setting
              key={setting.name}
              name={<code>{setting.name}</code>}
              description={setting.description}
              action={<ChangeSetting topic={topic.name} setting={setting} />}
            >
              {setting.value === "-1" ? "no limit" : visible(written(setting) || "none")}
              {setting.given && <Badge tone="info">Set</Badge>}
            </Setting>
          ))}
        </SettingList>
      </Panel>
      <Panel title="Discard">
        <SettingList>
          <Setting
            name="Purge"
            description="Discards every message. The topic and its groups stay."
            action={<PurgeTopic topic={topic} />}
          />
          <Setting
            name="Delete"
            description="Discards the topic, with its groups, dead letters and timers."
            action={<DeleteTopic topic={topic} />}
          />
        </SettingList>
      </Panel>
    </>
  );
}

function measureOf(name: string): Measure | undefined {
  if (name.endsWith(".ms")) return duration;
  return name.endsWith(".bytes") ? size : undefined;
}

function written({ name, value }: TopicSetting): string {
  const measure = /^\d{1,15}$/.test(value ?? "") ? measureOf(name) : undefined;
  return measure?.write(Number(value)) ?? value ?? "";
}

function ChangeSetting(props: {
  readonly topic: string;
  readonly setting: TopicSetting;
}): ReactNode {
  const { topic, setting } = props;
  const { name, description, given } = setting;
  const measure = measureOf(name);
  return (
    <Action
      name="Change…"
      label={`Change ${name}`}
      title={`Change a setting of ${topic}`}
      verb="Save"
      destructive={REMOVES.test(name)}
      run={async (values) => {
        const text = values("value").trim();
        const value = measure && /[a-z]$/i.test(text) ? String(measure.parse(text, name)) : text;
        const json = { config: { [name]: value || null } };
        await ask(api.topics[":topic"].$patch({ param: inPath({ topic }), json }));
        return text ? `${name} is now ${text}.` : `${name} has its default again.`;
      }}
    >
      <p>
        {description}
        {REMOVES.test(name) && (
          <strong> What it no longer keeps goes for good at the next cleanup.</strong>
        )}
      </p>
      <Input
        label={name}
        name="value"
        defaultValue={given ? written(setting) : ""}
        placeholder={given ? "" : written(setting)}
        hint={`${measure ? `It takes a unit, as in ${measure === size ? "10GiB" : "12h"}. ` : ""}Leave it empty for the default.`}
      />
    </Action>
  );
}
