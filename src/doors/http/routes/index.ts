import type { Route } from '../route.ts';
import { approvalRoutes } from './approvals.ts';
import { auditRoutes } from './audit.ts';
import { doorRoutes } from './door.ts';
import { eventRoutes } from './events.ts';
import { gateRoutes } from './gate.ts';
import { keyRoutes } from './keys.ts';
import { operationRoutes } from './operations.ts';

/** Every route of the service. Of two that match a request, the earlier answers. */
export const ROUTES: Route[] = [
  ...gateRoutes,
  ...doorRoutes,
  ...approvalRoutes,
  ...auditRoutes,
  ...eventRoutes,
  ...keyRoutes,
  ...operationRoutes,
  // Paths with a `*` are tried last, and never under /v1.
];
