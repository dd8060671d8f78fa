// Loaded before a job, to set its wall clock FANTAIL_CLOCK_AHEAD seconds wrong.
const aheadMs = Number(process.env.FANTAIL_CLOCK_AHEAD) * 1000;
const trueNow = Date.now;
Date.now = () => trueNow() + aheadMs;
globalThis.Date = new Proxy(Date, {
  construct: (target, args, made) => Reflect.construct(target, args.length > 0 ? args : [Date.now()], made),
});
Object.defineProperty(performance, "timeOrigin", { value: performance.timeOrigin + aheadMs });
