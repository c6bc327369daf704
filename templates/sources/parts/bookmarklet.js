{# The text rides in the fragment, which no server sees. Browsers take about a million characters there. #}
(() => {
  const whole = String(getSelection()).trim() || (document.querySelector("main") ?? document.body).innerText;
  let text = whole;
  while (String(new URLSearchParams({ text })).length > 900000) text = text.slice(0, text.length * 0.9);
  const clip = new URLSearchParams({ url: location.href, title: document.title.slice(0, 200), text });
  if (text !== whole) clip.set("cut", "yes");
  open("{{ address|escapejs }}#clip&" + clip, "_blank", "noopener");
})()
