import type { Action, Controller, JsonObject, Pass, Provider, Resource, TaskHandle } from '@telltale/core';

/** Called in place of each effect, with a function that carries it out. */
export type AroundEffect = <T>(action: Action, carryOut: () => Promise<T>) => Promise<T>;

type AnyPass = Omit<Pass<Resource>, 'tasks'> & { readonly tasks: Readonly<Record<string, TaskHandle<unknown>>> };

/** The same provider, with `around` between the runtime's permission for an effect and the effect itself. */
export function interceptEffects(provider: Provider, around: AroundEffect): Provider {
  const controllers = Object.entries(provider.controllers).map(([name, controller]): [string, Controller] => [
    name,
    {
      ...controller,
      sync: (pass: AnyPass, services: JsonObject) =>
        controller.sync(intercept(pass, controller, around) as never, services),
    },
  ]);
  return { ...provider, controllers: Object.fromEntries(controllers) };
}

function intercept(pass: AnyPass, controller: Controller, around: AroundEffect): AnyPass {
  const tasks = Object.entries(pass.tasks).map(([name, task]): [string, TaskHandle<unknown>] => {
    if (controller.tasks[name]?.access !== 'effect') return [name, task];
    const start: typeof task.start = (request) =>
      task.start({ ...request, run: (signal) => around(request.action, () => request.run(signal)) });
    return [name, { ...task, start }];
  });
  const effect: AnyPass['effect'] = (action, run) => pass.effect(action, (signal) => around(action, () => run(signal)));
  return { ...pass, tasks: Object.fromEntries(tasks), effect };
}
