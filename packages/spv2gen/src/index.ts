export { performShare, performTask } from "./compile/task.ts";
export { main } from "./main.ts";
