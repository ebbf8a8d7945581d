import { provider } from '@telltale/core';
import { notices } from './controller.js';

export default provider({
  name: 'my-notices',
  description: 'Publishes notices as ConfigMaps.',
  controllers: { 'my-notices': notices },
});
