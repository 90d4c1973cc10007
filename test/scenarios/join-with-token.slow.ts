import { testJoinRows } from './join-rows.js';

testJoinRows('token');
