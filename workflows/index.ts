export { ceilingWorkflow } from './ceiling.js';
export { issueWorkflow } from './issue.js';
export { pullRequestWorkflow } from './pull-request.js';
export { repositoryWorkflow } from './repository.js';
