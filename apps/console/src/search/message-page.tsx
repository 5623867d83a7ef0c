import type { ReactNode } from "react";
import { Link, useParams } from "react-router";
import { api, inPath } from "../api/client.ts";
import { useResource } from "../api/resource.ts";
import { Viewer } from "../messages/viewer.tsx";
import { StoryLine } from "./story.tsx";
import { urlOf } from "../ui/links.tsx";
import { Loaded, Page } from "../ui/page.tsx";
import { Panel } from "../ui/parts.tsx";
import { Time } from "../ui/text.tsx";

export function MessagePage(): ReactNode {
  const { topic = "", partition = "", offset = "" } = useParams();
  const param = inPath({ topic, partition, offset });
  const route = api.topics[":topic"].partitions[":partition"].messages[":offset"];
  const found = useResource(["message", param], (options) => route.$get({ param }, options), {
    everyMs: 5000,
  });
  const key = found.value?.message.key;
  return (
    <Page
      title={`Message ${partition}:${offset}`}
      trail={[
        { label: "Topics", to: "/topics" },
        { label: topic, to: urlOf.topic(topic) },
      ]}
      live={found}
      actions={
        <>
          {key?.encoding === "utf8" && !key.truncated && (
            <Link className="button" to={urlOf.search(key.data)}>
              All with this key
            </Link>
          )}
          <Link
            className="button"
            to={`${urlOf.topic(topic)}?from=offset&partition=${param.partition}&at=${param.offset}`}
          >
            Browse from here
          </Link>
        </>
      }
    >
      <Loaded from={found}>
        {(story) => (
          <>
            <Panel title="Story">
              <StoryLine story={story} />
            </Panel>
            <Panel
              title="Contents"
              aside={
                <span className="quiet">
                  Stamped <Time at={story.message.timestamp} />, id <code>{story.message.id}</code>
                </span>
              }
            >
              <Viewer of={story.message}>
                {story.message.value && (
                  <a className="button" href={route.value.$url({ param }).href} download>
                    Download
                  </a>
                )}
              </Viewer>
            </Panel>
          </>
        )}
      </Loaded>
    </Page>
  );
}
