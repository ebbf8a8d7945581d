import { ConfigMap, controlledBy, controller, isTrue, provider, resource, z, type Story } from '@telltale/core';

export const Parcel = resource('example.com/v1', 'Parcel', {
  spec: z.object({ address: z.string() }),
  status: z.object({ labelled: z.boolean().optional(), dispatched: z.boolean().optional() }),
  owns: ['labelled', 'dispatched'],
  conditions: { Ready: { True: { Sent: 'The parcel is on its way.' } } },
});

export const parcels = (sync: (pass: any) => Promise<unknown>, kind: any = Parcel) =>
  provider({
    name: 'parcels',
    controllers: {
      parcels: controller(kind, {
        reads: [ConfigMap],
        writes: { create: [ConfigMap], patch: [kind] },
        sync: async (pass) => void (await sync(pass)),
      }),
    },
  });

export const createLabel = ({ object, write }) =>
  write.create(ConfigMap, {
    metadata: { name: object.metadata.name, ownerReferences: [controlledBy(object)] },
    data: { address: object.spec.address },
  });

export const dispatch = ({ object, effect }) =>
  effect({ verb: 'dispatch', kind: 'Courier', name: object.metadata.name }, async () => {});

export const sendAParcel: Story = {
  title: 'A parcel is sent',
  async play({ cluster, namespace, until }) {
    const parcel = await cluster.create({
      apiVersion: Parcel.apiVersion,
      kind: Parcel.kind,
      metadata: { name: 'books', namespace },
      spec: { address: '1 Quay Street' },
    });
    await until('the parcel to be ready', async () => isTrue(await cluster.get(parcel), 'Ready'));
  },
};
