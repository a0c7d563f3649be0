// t(english) is a label in the account's language.
import { faults } from "./settings.js";

const LANGUAGES = ["pt", "ja", "ar"];

const PHRASES = {
  Submit: ["Enviar", "送信", "إرسال"],
  Send: ["Enviar", "送信", "إرسال"],
  Stop: ["Parar", "停止", "إيقاف"],
  Copy: ["Copiar", "コピー", "نسخ"],
  Model: ["Modelo", "モデル", "النموذج"],
  Close: ["Fechar", "閉じる", "إغلاق"],
  "Sign in": ["Entrar", "ログイン", "تسجيل الدخول"],
  "Too many requests.": ["Muitas solicitações.", "リクエストが多すぎます。", "طلبات كثيرة جدًا."],
  "Something went wrong.": ["Algo deu errado.", "問題が発生しました。", "حدث خطأ ما."],
  "You have reached your usage limit.": [
    "Você atingiu seu limite de uso.",
    "利用上限に達しました。",
    "لقد بلغت حد الاستخدام.",
  ],
  "It resets at": ["Ele será redefinido às", "リセット時刻:", "تتم إعادة التعيين في"],
};

// Any other label is respelt letter by letter, which is enough to leave no English word in it.
const ALPHABETS = [
  "ãcdfêghjílmnprôstvxzúbçqéá",
  "アイウエオカキクケコサシスセソタチツテトナニヌネノハ",
  "ابتثجحخدذرزسشصضطظعغفقكلمنه",
];

export function t(english) {
  const language = LANGUAGES.indexOf(faults.language);
  if (language < 0) return english;
  const respell = (letter) => ALPHABETS[language][parseInt(letter, 36) - 10];
  return PHRASES[english]?.[language] ?? english.replace(/[a-z]/gi, respell);
}
