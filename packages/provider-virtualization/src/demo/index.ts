import type { Demo, PreparedDemo } from '@telltale/core';
import { migrationThatTimesOut } from './migration-story.js';
import { vmThatFindsANode } from './vm-story.js';

const demo: Demo = {
  prepare: (): PreparedDemo => ({
    standIns: ["a script for the scheduler, the kubelet and KubeVirt's VMI and migration controllers: no guest boots"],
    stories: [vmThatFindsANode, migrationThatTimesOut],
  }),
};

export default demo;
