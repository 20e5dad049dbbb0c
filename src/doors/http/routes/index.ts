import type { Route } from '../route.ts';
import { approvalRoutes } from './approvals.ts';
import { gateRoutes } from './gate.ts';
import { keyRoutes } from './keys.ts';
import { operationRoutes } from './operations.ts';

/** Every route of the service. Of two that match a request, the earlier answers. */
export const ROUTES: Route[] = [
  ...gateRoutes,
  ...approvalRoutes,
  ...keyRoutes,
  ...operationRoutes,
  // Paths with a `*` are tried last, and never under /v1.
];
