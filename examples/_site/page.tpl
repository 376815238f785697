<!doctype html>
<meta charset="utf-8">
<title>{{title}}</title>
<h1>{{title}}: {{count}} dishes</h1>
<ul>{{#dishes}}
  <li>{{name}}, {{price}}{{#spicy}} <em>spicy</em>{{/spicy}}</li>{{/dishes}}
</ul>
