import type { Demo, DemoSurroundings, PreparedDemo } from '@telltale/core';
import { installPowerSwitch } from './power-switch.js';
import { storiesWith } from './stories.js';

const demo: Demo = {
  async prepare({ directory }: DemoSurroundings): Promise<PreparedDemo> {
    const power = await installPowerSwitch(directory);
    return {
      standIns: [power.standIn, 'the story plays Node Health Check'],
      settings: { agentsDirectory: power.agentsDirectory },
      stories: storiesWith(power),
    };
  },
};

export default demo;
