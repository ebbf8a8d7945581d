import { ConfigMap, controlledBy, controller, isControlledBy } from '@telltale/core';
import { Notice } from './notice.js';

export const notices = controller(Notice, {
  description: "Keeps a notice's text in a ConfigMap of the same name, until it expires.",
  reads: [ConfigMap],
  writes: { create: [ConfigMap], patch: [ConfigMap], delete: [ConfigMap] },
  // This also makes the setting `lifetimeTimeout`.
  timeouts: { lifetime: { default: '24h', annotation: 'my-notices.example.com/lifetime' } },

  // A pass decides from what is there now, so it does not matter what woke it or where the last one stopped.
  async sync({ object, read, write, timeouts, conditions: { Published } }): Promise<void> {
    const { name, creationTimestamp } = object.metadata;
    const existing = await read.get(ConfigMap, name); // A read is also a watch.

    if (existing && !isControlledBy(existing, object)) {
      Published.setFalse('NameTaken', `The ConfigMap ${name} belongs to something else.`);
    } else if (timeouts.lifetime.since(creationTimestamp).expired) {
      if (existing) await write.delete(existing);
      Published.setFalse('Expired');
    } else {
      const data = { text: object.spec.text };
      if (existing) await write.patch(existing, { data });
      else await write.create(ConfigMap, { metadata: { name, ownerReferences: [controlledBy(object)] }, data });
      Published.setTrue('UpToDate');
    }
  },
});
